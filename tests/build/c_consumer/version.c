#include <cudec.h>

int main(void) { return cudec_version() / 10000 == CUDEC_VERSION_MAJOR ? 0 : 1; }
