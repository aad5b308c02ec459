"""Which attempt counts: the policy, the TA's decisions, and what follows from them."""
