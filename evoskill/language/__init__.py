"""What words mean. Each language is one file in `files`, and no other package has a word list."""
