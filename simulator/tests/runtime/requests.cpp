#include "simulator/tests/runtime/requests.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include "simulator/runtime/protocol.hpp"
#include "simulator/runtime/server.hpp"

namespace gpulab::sim::test {
namespace {

using protocol::Call;
using protocol::Request;

constexpr std::string_view module_text = R"(
.version 8.0
.target sm_90
.address_size 64
.global .align 4 .u32 total = 5;
.visible .entry bump(.param .u64 p) {
  .reg .b32 %r<3>;
  .reg .b64 %rd<2>;
  ld.param.u64 %rd1, [p];
  ld.global.u32 %r1, [%rd1];
  st.global.u32 [%rd1+4], %r1;
  atom.global.add.u32 %r2, [total], 1;
  ret;
})";

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

class Player {
 public:
  explicit Player(std::string_view script)
      : script_(script), device_({.host_threads = 1, .memory_limit = 3 << 20}) {
    device_.configure({.instruction_limit = 100'000});
  }

  Played play() {
    send({Call::load_module}, fat_binary_of(module_text));
    send({Call::find_kernel}, "bump");
    for (const std::uint64_t memory : {1, 2, 3}) send({Call::allocate, 0, 0, {memory, 5000}});
    for (const std::uint64_t flags : {0, 1}) send({Call::create_stream, 0, 0, {flags}});
    send({Call::create_event, 0, 0, {1}});
    played_ = {};
    while (is_open_ && !script_.empty()) play_one();
    played_.launches = device_.take_activity().launches.size();
    return played_;
  }

 private:
  std::string_view take(std::size_t size) {
    const std::string_view taken = script_.substr(0, size);
    script_.remove_prefix(taken.size());
    return taken;
  }

  std::uint64_t number(std::size_t size = 1) {
    std::uint64_t value = 0;
    take(size).copy(reinterpret_cast<char*>(&value), size);
    return value;
  }

  std::uint64_t one_of(const std::vector<std::uint64_t>& known) {
    return known[number() % known.size()];
  }

  std::uint64_t argument() {
    switch (number() % 8) {
      case 0:
        return number(8);
      case 1:
        return number(2);
      case 2:
        return (std::uint64_t{1} << number() % 64) - number() % 2;
      case 3:
        return one_of(addresses_) + static_cast<std::int8_t>(number());
      case 4:
        return one_of(addresses_);
      case 5:
        return one_of(handles_);
      default:
        return number() % 5;
    }
  }

  std::string payload() {
    switch (number() % 6) {
      case 0:
        return std::string(take(number()));
      case 1:
        return fat_binary_of(take(number()));
      case 2:
        return fat_binary_of(module_text);
      case 3:
        return number() % 2 == 0 ? "bump" : "total";
      case 4:
        return bytes_of(argument());
      default:
        return std::string(last_size_ % protocol::staging_bytes, 'x');
    }
  }

  void play_one() {
    constexpr auto calls = static_cast<std::uint32_t>(Call::time_between_events) + 2;
    const std::uint64_t form = number();
    Request request{static_cast<Call>(number() % calls)};
    request.stream = form % 16 == 0 ? argument() : one_of(handles_);
    const std::uint64_t size = number(2) % 5100;
    if (form == 255) return send_raw(take(number(2) % (2 * sizeof request)));
    if (form >= 224) {
      request = {Call::launch, 0, request.stream, {0, 2, 1, 1, 33, 1, 1, 0, form % 2}};
      return send(request, bytes_of(one_of(addresses_)));
    }
    if (form >= 192) {
      const std::uint64_t height = 1 + form % 2;
      request = {Call::copy,
                 0,
                 request.stream,
                 {one_of(addresses_), size, one_of(addresses_), size, size, height, 4, number()}};
      last_size_ = size * height;
      if (form % 4 < 2) request.arguments[number() % 8] = argument();
      send(request);
      return send({Call::copy_part, 0, request.stream}, payload());
    }
    for (std::uint64_t& value : request.arguments) value = argument();
    send(request, payload());
  }

  void send(Request request, const std::string& data = {}) {
    if (pwrite(ends_[1].here, data.data(), data.size(), 0) < 0) throw std::runtime_error("pwrite");
    request.payload_bytes = data.size();
    send_raw(bytes_of(request));
  }

  void send_raw(std::string_view message) {
    if (!is_open_) return;
    ::send(ends_[0].here, message.data(), message.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    is_open_ = server_.serve() == RuntimeServer::State::open;
    if (!is_open_) return;
    protocol::Reply reply;
    if (recv(ends_[0].here, &reply, sizeof reply, MSG_DONTWAIT) != sizeof reply ||
        reply.payload_bytes > protocol::staging_bytes) {
      throw std::runtime_error("the server is open, and gave no proper reply");
    }
    ++(reply.status == protocol::Status::success ? played_.succeeded : played_.failed);
    const std::uint64_t result = reply.results[0];
    if (result > 0x100) (result >> 40 == 0 ? handles_ : addresses_).push_back(result);
  }

  std::string_view script_;
  Device device_;
  RuntimeServer server_{device_, {}};
  std::vector<InheritedDescriptor> ends_ = server_.inherited_descriptors();
  bool is_open_ = true;
  std::vector<std::uint64_t> addresses_ = {0x1000};
  std::vector<std::uint64_t> handles_ = {protocol::legacy_stream, protocol::per_thread_streams};
  std::uint64_t last_size_ = 0;
  Played played_;
};

}  // namespace

std::string fat_binary_of(std::string_view ptx) {
  const std::uint64_t body = ptx.size() + 1;
  const std::array<std::uint64_t, 5> headers = {0x0010'0001'BA55ED50, 24 + body,
                                                0x0000'0018'0101'0001, body, 0};
  return bytes_of(headers) + std::string(ptx) + '\0';
}

Played play_requests(std::string_view bytes) { return Player(bytes).play(); }

}  // namespace gpulab::sim::test
