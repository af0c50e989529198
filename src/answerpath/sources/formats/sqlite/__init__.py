"""SQLite files: each table is a type, each row an entity, each column a relation."""
