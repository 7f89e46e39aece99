"""What a person does to look after a library, whatever the interface."""
