ALTER TABLE tagging_internal.names ADD COLUMN is_private boolean NOT NULL DEFAULT false;
