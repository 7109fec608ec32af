// Work that commits apart from the calling transaction, in a short-lived background worker.
#pragma once

namespace tagging::pg {

// Runs an exported function of this library in a worker, and waits for it to end. Returns false if no worker
// could be had. What goes wrong in the worker is only logged.
bool run_in_worker(const char* function, const char* description, int32_t argument = 0);

// For that function: connects to the caller's database, and runs `body` in a transaction.
void serve_as_worker(void (*body)());
int32_t worker_argument();

}  // namespace tagging::pg
