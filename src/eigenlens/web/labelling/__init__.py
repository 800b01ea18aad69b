"""The page on which piles are named. Unlike the page that serve shows, it writes."""
