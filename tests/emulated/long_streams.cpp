// The schedulers of long streams and the stepwise decoder, with their own kernels, on the emulator.
#include "emulated/place.hpp"
// They need the place.
#include "schedulers/long_streams.hpp"
#include "schedulers/stepwise.hpp"
