CREATE TABLE tagging_internal.default_fields (
    name text COLLATE "C" PRIMARY KEY,
    type smallint NOT NULL  -- a FieldType
);
COMMENT ON TABLE tagging_internal.default_fields IS
    'The fields that every tenant has. A tenant copies one into its own row when it first stores a value.';
