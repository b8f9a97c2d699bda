"""Reading and writing VW's model files."""
