"""MiniWoB++: learning from three demonstrations, judged by each page's own reward."""
