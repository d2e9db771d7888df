mod cases;
mod invariants;
mod library;
mod properties;
mod unencoded;
