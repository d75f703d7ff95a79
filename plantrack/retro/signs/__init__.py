"""What a single moment or call shows. Finders group these, and recognisers look for them again."""
