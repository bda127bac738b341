"""From a stored run to the report model, from that to a document, and from that to each medium."""
