package com.example.shop;

import java.util.List;

record Delivery(String id, List<String> parcels, int paid) {
    Delivery pay(int amount) {
        return new Delivery(id, parcels, paid + amount);
    }

    List<Parcel> toShip() {
        return parcels.stream().map(content -> new Parcel(id, content)).toList();
    }
}
