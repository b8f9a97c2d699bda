"""VW's two JSON formats, in which a record stands for a piece of VW text."""
