"""Many photos without labels: putting them into piles, and naming those."""
