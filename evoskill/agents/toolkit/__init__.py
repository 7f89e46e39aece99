"""What the Claude and OpenAI toolsets share."""
