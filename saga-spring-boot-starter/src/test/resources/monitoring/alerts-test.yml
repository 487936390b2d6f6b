# For promtool. Each case has series that must fire the alert, and series that must not.
rule_files:
  - ../../../../../docs/monitoring/alerts.yml
tests:
  - interval: 1m
    input_series:
      - series: 'saga_stuck{job="shop",instance="a",saga_name="pay"}'
        values: '2x40'
      - series: 'saga_stuck{job="shop",instance="b",saga_name="pay"}'
        values: '2x40'
      - series: 'saga_stuck{job="shop",instance="a",saga_name="calm"}'
        values: '0x40'
    alert_rule_test:
      - alertname: SagaStuck
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, job: shop, saga_name: pay}
            exp_annotations:
              summary: "2 pay sagas need an operator"
  - interval: 1m
    input_series:
      - series: 'saga_overdue_age_seconds{job="shop",instance="a",saga_name="pay"}'
        values: '0+60x40'
      - series: 'saga_overdue_age_seconds{job="shop",instance="a",saga_name="calm"}'
        values: '1x40'
    alert_rule_test:
      - alertname: SagaOverdue
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, job: shop, saga_name: pay}
            exp_annotations:
              summary: "A pay saga is due, and no worker takes it"
  - interval: 1m
    input_series:
      - series: 'saga_store_reachable{job="shop",instance="a"}'
        values: '0x40'
      - series: 'saga_store_reachable{job="shop",instance="b"}'
        values: '1x40'
    alert_rule_test:
      - alertname: SagaStoreUnreachable
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, job: shop, instance: a}
            exp_annotations:
              summary: "a cannot reach the sagas' database"
  - interval: 1m
    input_series:
      - series: 'saga_stuck{job="shop",instance="a",saga_name="pay"}'
        values: 'NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN'
      - series: 'saga_stuck{job="shop",instance="b",saga_name="pay"}'
        values: '0x40'
    alert_rule_test:
      - alertname: SagaGaugesUnknown
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, job: shop, instance: a}
            exp_annotations:
              summary: "a cannot tell whether sagas are stuck"
  - interval: 1m
    input_series:
      - series: 'saga_ended_total{job="shop",saga_name="pay",outcome="compensated"}'
        values: '0+5x40'
      - series: 'saga_ended_total{job="shop",saga_name="pay",outcome="completed"}'
        values: '0+5x40'
      - series: 'saga_ended_total{job="shop",saga_name="calm",outcome="compensated"}'
        values: '0+1x40'
      - series: 'saga_ended_total{job="shop",saga_name="calm",outcome="completed"}'
        values: '0+9x40'
      - series: 'saga_ended_total{job="shop",saga_name="rare",outcome="compensated"}'
        values: '0+1x40'
    alert_rule_test:
      - alertname: SagaCompensationsHigh
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, job: shop, saga_name: pay}
            exp_annotations:
              summary: "Over a quarter of pay sagas are undone"
  - interval: 1m
    input_series:
      - series: 'saga_starts_total{job="shop",saga_name="pay",outcome="conflict"}'
        values: '0+2x40'
      - series: 'saga_starts_total{job="shop",saga_name="calm",outcome="repeated"}'
        values: '0+9x40'
    alert_rule_test:
      - alertname: SagaKeyConflicts
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: shop, saga_name: pay}
            exp_annotations:
              summary: "Callers reuse idempotency keys for different pay requests"
  - interval: 1m
    input_series:
      - series: 'saga_events_dropped_total{job="shop",instance="a"}'
        values: '0+1x40'
      - series: 'saga_events_dropped_total{job="shop",instance="b"}'
        values: '7x40'
    alert_rule_test:
      - alertname: SagaEventsDropped
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: shop, instance: a}
            exp_annotations:
              summary: "a drops saga events, because a listener is too slow"
  - interval: 1m
    input_series:
      - series: 'saga_purge_failures_total{job="shop",instance="a"}'
        values: '0+1x40'
      - series: 'saga_purge_failures_total{job="shop",instance="b"}'
        values: '0 1x39'
    alert_rule_test:
      - alertname: SagaPurgeFailing
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, job: shop, instance: a}
            exp_annotations:
              summary: "a cannot purge ended sagas"

  - interval: 1m
    input_series:
      - series: 'saga_workers_stalled{job="shop",instance="a"}'
        values: '1x40'
      - series: 'saga_workers_stalled{job="shop",instance="b"}'
        values: '0x40'
    alert_rule_test:
      - alertname: SagaWorkersStalled
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, job: shop, instance: a}
            exp_annotations:
              summary: "a no longer polls for sagas, or no longer renews its leases"

  - interval: 1m
    input_series:
      - series: 'saga_step_seconds_count{job="shop",saga_name="pay",saga_step="charge",outcome="succeeded"}'
        values: '0+1000x9 9000x5'
      - series: 'saga_step_seconds_count{job="shop",saga_name="pay",saga_step="charge",outcome="failed"}'
        values: '_x10 1000 2000 2000'
      - series: 'saga_step_seconds_count{job="shop",saga_name="pay",saga_step="burst",outcome="timed_out"}'
        values: '_x10 3000 3000 3000'
      - series: 'saga_step_seconds_count{job="shop",saga_name="pay",saga_step="mostly-fine",outcome="succeeded"}'
        values: '0+1000x15'
      - series: 'saga_step_seconds_count{job="shop",saga_name="pay",saga_step="mostly-fine",outcome="failed"}'
        values: '0+10x15'
      - series: 'saga_step_seconds_count{job="shop",saga_name="pay",saga_step="declines",outcome="rejected"}'
        values: '0+100x15'
      - series: 'saga_step_seconds_count{job="shop",saga_name="pay",saga_step="rare",outcome="failed"}'
        values: '0+1x15'
    alert_rule_test:
      - alertname: SagaStepFailing
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, job: shop, saga_name: pay, saga_step: charge}
            exp_annotations:
              summary: "Over a tenth of the attempts of charge in pay fail"
          - exp_labels: {severity: warning, job: shop, saga_name: pay, saga_step: burst}
            exp_annotations:
              summary: "Over a tenth of the attempts of burst in pay fail"

  - interval: 1m
    input_series:
      - series: 'saga_compensation_seconds_count{job="shop",saga_name="pay",saga_step="charge",outcome="failed"}'
        values: '0+10x15'
      - series: 'saga_compensation_seconds_count{job="shop",saga_name="pay",saga_step="reserve",outcome="succeeded"}'
        values: '0+10x15'
    alert_rule_test:
      - alertname: SagaCompensationFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: shop, saga_name: pay, saga_step: charge}
            exp_annotations:
              summary: "The compensation of charge in pay keeps failing"

  - interval: 1m
    input_series:
      - series: 'saga_attempt_age_seconds{job="shop",instance="a",saga_name="pay"}'
        values: '0+60x10'
      - series: 'saga_attempt_age_seconds{job="shop",instance="a",saga_name="calm"}'
        values: '2x10'
    alert_rule_test:
      - alertname: SagaAttemptsSlow
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, job: shop, saga_name: pay}
            exp_annotations:
              summary: "A step of pay has held a worker for over a minute"

  - interval: 1m
    input_series:
      - series: 'saga_events_hung_total{job="shop",instance="a"}'
        values: '0 1x10'
      - series: 'saga_events_hung_total{job="shop",instance="b"}'
        values: '1x10'
    alert_rule_test:
      - alertname: SagaListenerHangs
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, job: shop, instance: a}
            exp_annotations:
              summary: "A listener of saga events hangs on a"

  - interval: 1m
    input_series:
      - series: 'saga_participant_down{job="shop",instance="a",saga_participant="cards"}'
        values: '1x40'
      - series: 'saga_participant_paused{job="shop",instance="a",saga_participant="cards"}'
        values: '0x40'
      - series: 'saga_participant_held_age_seconds{job="shop",instance="a",saga_participant="cards"}'
        values: '900x40'
      - series: 'saga_participant_down{job="shop",instance="a",saga_participant="mail"}'
        values: '0x40'
      - series: 'saga_participant_paused{job="shop",instance="a",saga_participant="mail"}'
        values: '1x40'
      - series: 'saga_participant_held_age_seconds{job="shop",instance="a",saga_participant="mail"}'
        values: '900x40'
      - series: 'saga_participant_down{job="shop",instance="a",saga_participant="bank"}'
        values: '0x40'
      - series: 'saga_participant_paused{job="shop",instance="a",saga_participant="bank"}'
        values: '0x40'
      - series: 'saga_participant_held_age_seconds{job="shop",instance="a",saga_participant="bank"}'
        values: '900x40'
      - series: 'saga_participant_down{job="shop",instance="a",saga_participant="calm"}'
        values: '0x40'
      - series: 'saga_participant_paused{job="shop",instance="a",saga_participant="calm"}'
        values: '0x40'
      - series: 'saga_participant_held_age_seconds{job="shop",instance="a",saga_participant="calm"}'
        values: '5x40'
    alert_rule_test:
      - alertname: SagaParticipantDown
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: critical, job: shop, saga_participant: cards}
            exp_annotations:
              summary: "cards is down; its sagas are held until its max-outage has passed"
      - alertname: SagaParticipantPaused
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, job: shop, saga_participant: mail}
            exp_annotations:
              summary: "mail is still paused"
      - alertname: SagaHeldByLimit
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, job: shop, saga_participant: bank}
            exp_annotations:
              summary: "A saga has waited over ten minutes for a permit of bank"
