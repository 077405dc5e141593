/* Stands in for libFuzzer: gives each file that is named to the target, once. */
#include "fuzz.h"

#include "base/file.h"

#include <fcntl.h>

int main(int argc, char *argv[]) {
    require(argc > 1);
    LLVMFuzzerInitialize(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        AUTO_CLOSE int file = open(argv[i], O_RDONLY);
        AUTO_BUFFER bytes = {0};
        require(file >= 0);
        while (read_into(file, &bytes, BUFSIZ) > 0)
            continue;
        complain("%s", argv[i]);
        LLVMFuzzerTestOneInput((const uint8_t *)bytes.data, bytes.length);
    }
    return 0;
}
