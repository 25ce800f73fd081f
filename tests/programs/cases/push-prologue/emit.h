#include <cstdint>
#include <vector>
struct Output {
    std::vector<std::uint16_t> codes;
};
void emit(Output &out, std::uint16_t code);
