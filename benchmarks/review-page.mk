# The README's picture, from the library that the demo leaves.
PICTURED ?= .evoskill-demo

.PHONY: picture
picture: .venv/.has-dev browser
	@test -e $(PICTURED)/library.db || $(BIN)/evoskill demo --library $(PICTURED)
	$(BIN)/python scripts/picture_review_page.py $(PICTURED)
