# Prometheus alert rules. Every node reports the same stuck, overdue and held figures, so rules take their max, not their sum.
groups:
  - name: saga
    rules:
      - alert: SagaStuck
        expr: max by (job, saga_name) (saga_stuck) > 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} {{ $labels.saga_name }} sagas need an operator"

      - alert: SagaOverdue
        expr: max by (job, saga_name) (saga_overdue_age_seconds) > 120
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "A {{ $labels.saga_name }} saga is due, and no worker takes it"

      - alert: SagaStoreUnreachable
        expr: saga_store_reachable == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} cannot reach the sagas' database"

      - alert: SagaWorkersStalled
        expr: saga_workers_stalled == 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} no longer polls for sagas, or no longer renews its leases"

      - alert: SagaParticipantDown
        expr: max by (job, saga_participant) (saga_participant_down) == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.saga_participant }} is down; its sagas are held until its max-outage has passed"

      - alert: SagaParticipantPaused
        expr: max by (job, saga_participant) (saga_participant_paused) == 1
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.saga_participant }} is still paused"

      # Outages and pauses have rules of their own.
      - alert: SagaHeldByLimit
        expr: |
          max by (job, saga_participant) (saga_participant_held_age_seconds) > 600
          unless max by (job, saga_participant) (saga_participant_down + saga_participant_paused) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "A saga has waited over ten minutes for a permit of {{ $labels.saga_participant }}"

      # A series begins with its first failure, which increase() does not see. So a new series counts in full.
      - alert: SagaStepFailing
        expr: |
          (
            sum by (job, saga_name, saga_step) (
              (saga_step_seconds_count{outcome!~"succeeded|rejected"} unless saga_step_seconds_count offset 5m)
              or increase(saga_step_seconds_count{outcome!~"succeeded|rejected"}[5m])
            ) >= 20
          ) > 0.1 * sum by (job, saga_name, saga_step) (
            (saga_step_seconds_count unless saga_step_seconds_count offset 5m) or increase(saga_step_seconds_count[5m])
          )
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "Over a tenth of the attempts of {{ $labels.saga_step }} in {{ $labels.saga_name }} fail"

      - alert: SagaCompensationFailing
        expr: |
          sum by (job, saga_name, saga_step) (
            (saga_compensation_seconds_count{outcome!="succeeded"} unless saga_compensation_seconds_count offset 5m)
            or increase(saga_compensation_seconds_count{outcome!="succeeded"}[5m])
          ) >= 20
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "The compensation of {{ $labels.saga_step }} in {{ $labels.saga_name }} keeps failing"

      - alert: SagaAttemptsSlow
        expr: max by (job, saga_name) (saga_attempt_age_seconds) > 60
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "A step of {{ $labels.saga_name }} has held a worker for over a minute"

      # Only NaN differs from itself. While a gauge is NaN, SagaStuck and SagaOverdue cannot fire from it.
      - alert: SagaGaugesUnknown
        expr: count by (job, instance) (saga_stuck != saga_stuck) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} cannot tell whether sagas are stuck"

      - alert: SagaCompensationsHigh
        expr: |
          sum by (job, saga_name) (increase(saga_ended_total{outcome="compensated"}[15m]))
            / (sum by (job, saga_name) (increase(saga_ended_total[15m])) >= 20)
          > 0.25
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Over a quarter of {{ $labels.saga_name }} sagas are undone"

      - alert: SagaKeyConflicts
        expr: sum by (job, saga_name) (increase(saga_starts_total{outcome="conflict"}[15m])) > 10
        labels:
          severity: warning
        annotations:
          summary: "Callers reuse idempotency keys for different {{ $labels.saga_name }} requests"

      - alert: SagaEventsDropped
        expr: increase(saga_events_dropped_total[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} drops saga events, because a listener is too slow"

      - alert: SagaListenerHangs
        expr: increase(saga_events_hung_total[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "A listener of saga events hangs on {{ $labels.instance }}"

      - alert: SagaPurgeFailing
        expr: increase(saga_purge_failures_total[15m]) > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} cannot purge ended sagas"
