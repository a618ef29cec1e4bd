// Control flow: labels, guards, branches and calls. The decode_* files do the rest.
#include "simulator/ptx/decoder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "simulator/ptx/decoding.hpp"
#include "simulator/ptx/names.hpp"

namespace gpulab::sim {
namespace {

constexpr int deepest_call = 256;

void decode_operation(Decoding& in, const std::string& opcode) {
  const Decoders& arithmetic = in.has_float_type() ? float_decoders() : integer_decoders();
  for (const Decoders* table :
       {&arithmetic, &bit_decoders(), &selection_decoders(), &conversion_decoders(),
        &memory_decoders(), &synchronisation_decoders()}) {
    if (const auto found = table->find(opcode); found != table->end()) {
      found->second(in);
      return;
    }
  }
  in.refuse();
}

Flow flow_of(const ptx::Statement& statement) {
  static const std::set<std::string_view> moving = {"mov", "ld",   "st",   "call", "cvt",
                                                    "and", "or",   "shl",  "shr",  "bfe",
                                                    "bfi", "prmt", "lop3", "shf"};
  if (statement.opcode == "selp") return Flow::select;
  return moving.contains(statement.opcode) ? Flow::bits : Flow::arithmetic;
}

class FunctionDecoder {
 public:
  FunctionDecoder(KernelBuilder& builder, const LinkedModule& module, const ptx::Function& function,
                  const FunctionDecoder* caller)
      : builder_(builder),
        module_(module),
        function_(function),
        caller_(caller),
        frame_(builder, module, function),
        after_(builder.new_block()) {
    for (const ptx::Scope& scope : function.scopes) {
      for (const auto& [name, statement] : scope.labels) {
        if (!block_at_.contains(statement)) block_at_[statement] = builder.new_block();
      }
    }
  }

  void decode() {
    if (!function_.is_kernel) copy_addressed_parameters();
    for (std::size_t i = 0; i <= function_.statements.size(); ++i) {
      if (const auto label = block_at_.find(i); label != block_at_.end()) {
        builder_.continue_in(label->second);
      }
      if (i < function_.statements.size()) decode_guarded(function_.statements[i]);
    }
    builder_.continue_in(after_);
  }

 private:
  /// The innermost line that is the user's own, through inlined and real calls alike.
  std::uint32_t site_of(const ptx::Statement& statement) {
    const ptx::Module& syntax = module_.syntax;
    std::uint32_t outermost = 0;
    for (int at = statement.position; at >= 0; at = syntax.positions[at].inlined_at) {
      const ptx::Position& position = syntax.positions[at];
      const auto file = syntax.files.find(position.file);
      if (file == syntax.files.end()) continue;
      outermost = builder_.site_of(file->second, position.line);
      if (!module_.library_files.contains(position.file)) return outermost;
    }
    return caller_ != nullptr ? caller_->site_ : outermost;
  }

  void copy_addressed_parameters() {
    for (const ptx::Variable& parameter : function_.parameters) {
      const auto takes_address = [&](const ptx::Statement& statement) {
        return statement.opcode == "mov" && statement.arguments.size() == 2 &&
               statement.arguments[1].name == parameter.name;
      };
      if (std::ranges::any_of(function_.statements, takes_address)) frame_.copy_to_local(parameter);
    }
  }

  template <class Table>
  const auto& look_up(Table ptx::Scope::*table, const std::string& name, int scope) const {
    for (; scope >= 0; scope = function_.scopes[scope].parent) {
      const Table& names = function_.scopes[scope].*table;
      if (const auto found = names.find(name); found != names.end()) return found->second;
    }
    throw Refusal(fmt::format("a branch to the unknown label `{}`", name));
  }

  std::uint32_t labelled(const std::string& name, int scope) const {
    return block_at_.at(look_up(&ptx::Scope::labels, name, scope));
  }

  void decode_guarded(const ptx::Statement& statement) {
    site_ = site_of(statement);
    const bool is_in_library =
        statement.position >= 0 &&
        module_.library_files.contains(module_.syntax.positions[statement.position].file);
    builder_.begin_statement(site_, flow_of(statement), is_in_library);
    Decoding in(frame_, statement);
    std::optional<std::uint32_t> skipped;
    try {
      if (!statement.guard.name.empty()) {
        const Operand guard = in.target(statement.guard, types::pred);
        if (in.is("bra")) {
          builder_.branch(guard, statement.guard.negated,
                          labelled(in.argument(0).name, statement.scope));
          return;
        }
        skipped = builder_.new_block();
        builder_.branch(guard, !statement.guard.negated, *skipped);
      }
      if (!statement.readable) in.refuse();
      decode_statement(in, statement);
      in.require_all_taken();
    } catch (const Refusal& refusal) {
      builder_.refuse(refusal.what());
    }
    if (skipped) builder_.continue_in(*skipped);
  }

  void decode_statement(Decoding& in, const ptx::Statement& statement) {
    if (in.is("bra") || in.is("brx") || in.is("ret") || in.is("call")) in.take("uni");
    if (in.is("bra")) {
      builder_.jump(labelled(in.argument(0).name, statement.scope));
    } else if (in.is("brx") && in.take("idx")) {
      decode_switch(in, statement.scope);
    } else if (in.is("exit") || (in.is("ret") && function_.is_kernel)) {
      builder_.exit();
    } else if (in.is("ret")) {
      builder_.jump(after_);
    } else if (in.is("call")) {
      decode_call(in);
    } else {
      decode_operation(in, statement.opcode);
    }
  }

  void decode_switch(Decoding& in, int scope) {
    const Operand index = in.source(0, types::b32);
    std::uint32_t value = 0;
    for (const auto& label : look_up(&ptx::Scope::branch_targets, in.argument(1).name, scope)) {
      const auto equal = [](std::uint32_t a, std::uint32_t b) { return a == b; };
      builder_.branch(in.apply(equal, index, in.word(value++)), false, labelled(label, scope));
    }
    builder_.refuse("an indexed branch past the end of its table");
  }

  std::vector<Pieces> pieces_in(Decoding& in, std::size_t index) {
    std::vector<Pieces> all;
    if (index >= in.argument_count()) return all;
    for (const ptx::Argument& item : in.items(index)) {
      const ptx::Variable* variable = in.variable(item);
      if (variable == nullptr || variable->space != Space::param || variable->size == 0)
        in.refuse();
      all.push_back(frame_.pieces_of(*variable));
    }
    return all;
  }

  void decode_call(Decoding& in) {
    const bool has_results = in.argument(0).kind == ptx::Argument::Kind::list;
    const std::size_t name_index = has_results ? 1 : 0;
    const auto callee = module_.syntax.functions.find(in.argument(name_index).name);
    if (callee == module_.syntax.functions.end()) throw Refusal("a call through a pointer");
    const ptx::Function& function = callee->second;
    const auto results = has_results ? pieces_in(in, 0) : std::vector<Pieces>();
    const auto arguments = pieces_in(in, name_index + 1);
    if (results.size() != function.results.size() ||
        arguments.size() != function.parameters.size()) {
      in.refuse();
    }
    if (function.scopes.empty()) {
      call_builtin(function.name, results, arguments);
      return;
    }

    int depth = 0;
    for (const FunctionDecoder* open = this; open != nullptr; open = open->caller_, ++depth) {
      if (&open->function_ == &function) {
        throw Refusal(fmt::format("recursion (`{}` calls itself)", function_name(function.name)));
      }
    }
    if (depth > deepest_call || builder_.is_too_large()) {
      throw Refusal("a kernel of more than a million instructions once its calls are inlined");
    }
    FunctionDecoder inlined(builder_, module_, function, this);
    for (std::size_t i = 0; i < results.size(); ++i) {
      inlined.frame_.bind(function.results[i], results[i]);
    }
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      inlined.frame_.bind(function.parameters[i], arguments[i]);
    }
    inlined.decode();
  }

  void call_builtin(const std::string& name, const std::vector<Pieces>& results,
                    const std::vector<Pieces>& arguments) {
    const auto is_pointer = [&](std::size_t i) {
      return i < arguments.size() && builder_.is_wide(arguments[i][0]);
    };
    Instruction call;
    if (name == "vprintf" && is_pointer(0) && is_pointer(1) && results.size() == 1) {
      call.op = Op::print;
      call.source_count = 2;
      call.destination_count = 1;
      call.destinations[0] = results[0][0];
    } else if (name == "__assertfail" && is_pointer(0)) {
      call.op = Op::fail_assertion;
      call.source_count = 1;
    } else {
      throw Refusal(fmt::format("`{}` in device code", function_name(name)));
    }
    for (int i = 0; i < call.source_count; ++i) call.sources[i] = arguments[i][0];
    builder_.emit(call);
  }

  KernelBuilder& builder_;
  const LinkedModule& module_;
  const ptx::Function& function_;
  const FunctionDecoder* caller_;
  Frame frame_;
  std::uint32_t after_;
  std::uint32_t site_ = 0;
  std::map<std::size_t, std::uint32_t> block_at_;
};

}  // namespace

ParameterLayout parameter_layout(const ptx::Function& function) {
  ParameterLayout layout;
  for (const ptx::Variable& parameter : function.parameters) {
    const std::uint32_t alignment = parameter.alignment;
    layout.offsets.push_back((layout.total + alignment - 1) / alignment * alignment);
    layout.sizes.push_back(parameter.size);
    layout.total = layout.offsets.back() + layout.sizes.back();
  }
  return layout;
}

Kernel decode_kernel(const LinkedModule& module, const ptx::Function& entry) {
  KernelBuilder builder;
  if (entry.uses_clusters) builder.refuse("thread block clusters");
  FunctionDecoder(builder, module, entry, nullptr).decode();
  return builder.finish(function_name(entry.name));
}

}  // namespace gpulab::sim
