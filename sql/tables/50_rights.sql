CREATE TABLE tagging_internal.tenant_lists (
    role regrole NOT NULL,
    level text COLLATE "C" NOT NULL,
    tenants text[] NOT NULL,
    PRIMARY KEY (role, level)
);
COMMENT ON TABLE tagging_internal.tenant_lists IS 'The grants that reach only some tenants.';
