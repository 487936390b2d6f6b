package com.example.shop;

record Parcel(String delivery, String content) {}
