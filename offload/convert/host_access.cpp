#include "offload/convert/host_access.hpp"

#include <algorithm>
#include <set>

#include "offload/convert/allocations.hpp"
#include "offload/convert/footprint.hpp"
#include "offload/convert/library.hpp"

namespace gpulab::offload {
namespace {

bool is_element(const Node& node) {
  return node.kind == Node::subscript || is_container_call(node, "operator[]");
}

/// Streams, clocks and generators hold no pointer into an array, as an iterator does.
bool is_self_contained(const Type& type) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"std::basic_ostream", "std::basic_istream",
                                              "std::ostream", "std::istream", "std::chrono",
                                              "std::_Set", "std::mersenne", "std::uniform",
                                              "std::normal", "_IO_FILE", "timespec", "timeval"},
      [&](std::string_view start) { return type.name.starts_with(start); });
}

class Finder {
 public:
  Finder(const Node& statement, const HostAccessQuery& query)
      : statement_(statement), query_(query) {}

  void visit(const Node& node) {
    if (node.kind == Node::constant) return;
    if (node.kind == Node::name || node.kind == Node::member || node.is(Node::prefix, "*") ||
        is_element(node)) {
      visit_place(node);
    } else if (node.kind == Node::call) {
      visit_call(node);
    } else if (node.kind == Node::range_loop) {
      const Type& element = *node.child(0).type;
      if (is_on_device(content_of(*node.child(1).type))) {
        add_whole(path_of(bare(node.child(1))), element.is_reference && !element.is_const);
      }
      if (!node.child(1).type->is_indexed()) add_anything(true);
    } else if (node.kind == Node::declaration) {
      // Its destructor will run unseen.
      const Type& type = content_of(*node.type);
      if (node.type->kind != Type::pointer && !node.type->is_reference &&
          type.kind == Type::record && !type.is_plain && has_code_after_main(query_.program)) {
        add_anything(true);
      }
    } else if (node.kind == Node::lambda ||
               (node.kind == Node::other && node.op != "default" &&
                !(node.function != nullptr && node.function->is_from_library))) {
      add_anything(true);
    }
    for (const Node* child : node.children) visit(*child);
  }

  std::vector<HostAccess> found;

 private:
  [[nodiscard]] bool is_on_device(const Type& type) const {
    return std::ranges::any_of(query_.device_types,
                               [&](const Type* kept) { return may_alias(*kept, type); });
  }

  void add_anything(bool writes) { found.push_back({"", writes}); }

  void add_whole(const std::optional<Path>& array, bool writes) {
    const bool is_usable = array && calls_.empty() && array->root != nullptr &&
                           !array->is_indirect &&
                           is_fixed(*array->root, array->type->kind == Type::pointer);
    const bool has_rows = is_usable && !array->type->element->is_plain;
    if (!is_usable || has_rows) return add_anything(writes);
    const auto length = length_of(*array, statement_, query_.program);
    const auto is_steady = [&](const Symbol& symbol) {
      return symbol.variable == nullptr || !is_changed_in(*symbol.variable, statement_);
    };
    const bool is_known = length && std::ranges::all_of(length->symbols(), is_steady);
    found.push_back({is_known ? part_code(*array, "0", length->text()) : "", writes, array});
  }

  /// Whether its name, and its value if that matters, mean the same all through the statement.
  [[nodiscard]] bool is_fixed(const Variable& variable, bool value_matters) const {
    const auto may_change_it = [&](const Node& node) {
      if (node.kind != Node::call) return false;
      return node.calls_library("swap") ||
             (node.function->body != nullptr &&
              (variable.storage >= Variable::static_local || is_exposed(variable)));
    };
    return !is_declared_in(variable, statement_) &&
           (variable.is_constant || variable.type->kind == Type::array ||
            (!any_node(statement_, may_change_it) &&
             !(value_matters && (is_changed_in(variable, statement_) || is_exposed(variable)))));
  }

  /// Whether its value can be worked out before the statement, without harm.
  [[nodiscard]] bool is_steady_value(const Node& expression) const {
    return !any_node(expression, [&](const Node& node) {
      if (node.kind == Node::name) return !is_fixed(*node.variable, node.type->is_scalar());
      if (node.kind == Node::binary) {
        return !is_one_of(node.op, "+ - *") && !(node.op == "/" && uncast(node.child(1)).value > 0);
      }
      return node.kind != Node::constant && node.kind != Node::cast &&
             node.kind != Node::parentheses;
    });
  }

  [[nodiscard]] bool has_steady_address(const Node& place) const {
    const Node& node = bare(place);
    if (node.kind == Node::name) return is_fixed(*node.variable, false);
    if (node.children.empty()) return node.kind == Node::member;
    const Node& holder = bare(node.child(0));
    const bool is_inside = node.op == "." || holder.type->kind == Type::array ||
                           (holder.type->kind == Type::container && holder.kind == Node::name);
    return (node.kind == Node::member || node.is(Node::prefix, "*") ||
            (is_element(node) && is_steady_value(node.child(1)))) &&
           (is_inside ? has_steady_address(holder) : is_steady_value(holder));
  }

  void visit_place(const Node& node) {
    const Node* user = node.parent;
    while (user != nullptr && user->kind == Node::parentheses) user = user->parent;
    const bool is_only_located =
        user != nullptr && (user->is(Node::member, ".") ||
                            (user->is(Node::prefix, "&") && use_of(node) == Use::escape));
    const bool is_data = node.type->is_number() || node.type->kind == Type::record ||
                         (node.type->kind == Type::other && !node.type->is_from_library);
    if (is_only_located || !is_data || !is_on_device(*node.type)) return;
    if (!node.type->is_plain && node.type->kind == Type::record) return;  // Its parts are visited.

    const Node* holder = &node;  // The array or the variable that it lies in.
    bool is_indexed = false;
    while (holder->is(Node::member, ".") && !is_indexed) holder = &bare(holder->child(0));
    while (is_element(*holder) ||
           (!is_indexed && holder->kind != Node::name && !holder->children.empty() &&
            (holder->kind == Node::member || holder->is(Node::prefix, "*")))) {
      holder = &bare(holder->child(0));
      is_indexed = true;
      if (holder->type->kind == Type::pointer) break;
    }
    const Variable* const variable = holder->kind == Node::name ? holder->variable : nullptr;
    if (variable != nullptr && is_out_of_reach(*variable, *node.type, is_indexed)) return;

    const bool writes = use_of(node) != Use::read && !node.type->is_const;
    const std::optional<Path> path = path_of(*holder);
    const bool is_direct =
        path && (!is_indexed || (path->type->element && path->type->element->is_plain));
    if (calls_.empty() && node.owns_span && has_steady_address(node)) {
      found.push_back({"gpu::part_of(&" + query_.program.text_of(node.span) + ')', writes,
                       is_direct ? path : std::nullopt});
    } else {
      add_whole(is_indexed && is_direct ? path : std::nullopt, writes);
    }
  }

  /// Whether no kernel can have been given this variable's memory, or it is dealt with elsewhere.
  [[nodiscard]] bool is_out_of_reach(const Variable& variable, const Type& part,
                                     bool is_indexed) const {
    const Node* const declaration = variable.declaration;
    if (variable.type->kind == Type::pointer) return false;
    if (variable.type->is_reference) {
      return declaration != nullptr && declaration->parent != nullptr && variable.type->is_plain &&
             declaration->parent->kind == Node::range_loop && is_declared_in(variable, statement_);
    }
    const bool is_new = variable.storage < Variable::static_local &&
                        (!calls_.empty() || is_declared_in(variable, statement_));
    const bool may_hold_array = is_indexed || part.kind == Type::record;
    return is_new || variable.is_from_library || (!may_hold_array && !is_exposed(variable));
  }

  void visit_call(const Node& call) {
    const Function& function = *call.function;
    if (calls_.empty() && query_.is_looked_after(call)) return;
    if (function.body != nullptr && !function.is_virtual) {
      if (!seen_.insert(&function).second) return;
      calls_.push_back(&call);
      for (const Node* initializer : function.initializers) visit(*initializer);
      visit(*function.body);
      calls_.pop_back();
    } else if (!is_harmless(call)) {
      add_anything(true);
    }
  }

  [[nodiscard]] bool is_harmless(const Node& call) const {
    const Function& function = *call.function;
    if (!function.is_from_library) {  // What the compiler writes for a plain structure.
      return call.type->is_plain &&
             (function.kind == Function::constructor || function.name == "operator=");
    }
    if (is_container_call(call, "size data empty") || is_maths(function) ||
        is_standard_choice(call)) {
      return true;
    }
    // Two vectors exchange their buffers, which stay where they are.
    if (function.name == "swap" && !call.children.empty()) {
      const Type& type = *call.child(0).type;
      return type.is_scalar() || type.name.starts_with("std::vector");
    }
    if ((function.is_in_std && query_.program.mentions("catch")) ||
        (function.name == "exit" && has_code_after_main(query_.program))) {
      return false;
    }
    return std::ranges::all_of(call.children, [&](const Node* argument) {
      const Node& inner = uncast(*argument);
      const Type& type = *argument->type;
      const Type& target = type.kind == Type::pointer ? *type.element : type;
      return type.is_number() || inner.kind == Node::text || inner.kind == Node::null ||
             inner.kind == Node::constant || inner.op == "default" || is_self_contained(target) ||
             (inner.function != nullptr && inner.kind == Node::other &&
              inner.function->is_from_library) ||
             (type.kind == Type::pointer && target.is_number() && !is_on_device(target));
    });
  }

  const Node& statement_;
  const HostAccessQuery& query_;
  std::vector<const Node*> calls_;
  std::set<const Function*> seen_;
};

}  // namespace

std::vector<HostAccess> host_accesses(const Node& code, const Node& statement,
                                      const HostAccessQuery& query) {
  Finder finder(statement, query);
  finder.visit(code);
  return finder.found;
}

bool has_code_after_main(const Program& program) {
  return program.mentions("atexit at_quick_exit destructor cleanup") ||
         std::ranges::any_of(program.functions, [](const Function& function) {
           return function.kind == Function::destructor && function.body != nullptr;
         });
}

}  // namespace gpulab::offload
