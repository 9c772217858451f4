"""A small shop on loopback, and a tour of Pagehound that uses it."""
