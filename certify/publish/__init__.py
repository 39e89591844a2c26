"""Citations, link checking, and what authors and readers see."""
