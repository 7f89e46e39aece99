"""What an agent looks at and acts on. Private."""
