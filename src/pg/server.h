// The server's basic headers. Include this before any other server header, and those in extern "C".
#pragma once

// The server redefines printf and its kin, so the standard headers that declare them come first.
#include <cstdio>
#include <string>
// Built without translations, it does the same to gettext, which <locale> declares.
#if __has_include(<libintl.h>)
#include <libintl.h>
#endif

extern "C" {
#include <postgres.h>

#include <fmgr.h>
#include <miscadmin.h>
}

#include "pg/compat.h"
