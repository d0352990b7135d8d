// usage: cudec_nvrtc FILE [OPTION...]
// Compiles a file with NVRTC. It fails on a warning too.
#include <nvrtc.h>

#include <fstream>
#include <iostream>
#include <sstream>
#include <string>

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  std::stringstream source;
  nvrtcProgram program = nullptr;
  if (!(source << std::ifstream{argv[1]}.rdbuf()) ||
      nvrtcCreateProgram(&program, source.str().c_str(), argv[1], 0, nullptr, nullptr) !=
          NVRTC_SUCCESS) {
    return 2;
  }
  const nvrtcResult compiled = nvrtcCompileProgram(program, argc - 2, argv + 2);
  std::size_t size = 1;
  nvrtcGetProgramLogSize(program, &size);
  std::string log(size - 1, ' ');
  nvrtcGetProgramLog(program, log.data());
  nvrtcDestroyProgram(&program);
  std::cerr << log;
  return compiled == NVRTC_SUCCESS && log.empty() ? 0 : 1;
}
