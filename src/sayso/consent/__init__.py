"""What may leave: levels, policy, scope, what is kept home, and grants."""
