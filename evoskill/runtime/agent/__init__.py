"""What happens around an agent's actions."""
