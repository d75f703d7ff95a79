"""Events, the entries that they make, and the state that holds those."""
