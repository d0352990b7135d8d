#include <cudec/cudec.hpp>

template class cudec::batch_decoder<cudec::fastlanes::bitpacked<unsigned>>;
