// What the server looks for when it loads the library.
#include "pg/server.h"

extern "C" {
PG_MODULE_MAGIC;
}
