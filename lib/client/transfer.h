/* What every transfer has in common. For lib/client alone. */
#pragma once

#include <curl/curl.h>
#include <stdbool.h>
#include <stdint.h>

/* Sets the address, the certificates to trust and the deadline, and allows HTTP or SMTP alone. */
void transfer_prepare(CURL *handle, const char *url, bool is_mail, int64_t timeout);
