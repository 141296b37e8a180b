"""The one builder of tables: it chooses what every format shows, and a writer only lays it out."""
