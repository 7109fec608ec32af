// What differs between PostgreSQL 15 and 18. No other file tests PG_VERSION_NUM.
#pragma once

extern "C" {
#include <postgres.h>

#if PG_VERSION_NUM >= 160000
#include <varatt.h>
#endif
}

// Before 16 the server leaves this empty, and hidden visibility would then export nothing.
#if PG_VERSION_NUM < 160000
#undef PGDLLEXPORT
#define PGDLLEXPORT __attribute__((visibility("default")))
#endif
