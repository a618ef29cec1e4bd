#include "offload/convert/porting.hpp"

#include <algorithm>
#include <map>

#include "autograder/system/files.hpp"
#include "autograder/system/text.hpp"
#include "offload/convert/edits.hpp"
#include "offload/convert/library.hpp"

namespace gpulab::offload {
namespace {

constexpr std::size_t most_errors_shown = 10;
constexpr int deepest_inclusion = 16;

constexpr std::string_view cpp_keywords =
    "catch class concept const_cast consteval constexpr constinit decltype delete dynamic_cast "
    "explicit export friend mutable namespace new noexcept nullptr operator private protected "
    "public reinterpret_cast requires static_cast template this throw try typeid typename using "
    "virtual";
/// C has these only through a header, and a program may define its own.
constexpr std::string_view optional_keywords = "bool true false and or not xor compl std";
/// nvcc declares these in every file.
constexpr std::string_view cuda_names =
    "gpu CUDA_CHECK min max umin umax llmin llmax dim3 threadIdx blockIdx blockDim gridDim "
    "warpSize norm normf norm3d norm4d rnorm rsqrt rsqrtf rcbrt rhypot sinpi cospi sincospi erfinv "
    "erfcinv erfcx normcdf normcdff normcdfinv saturate clock64";
/// The generated code's headers bring these into std, where `using namespace std` finds them.
constexpr std::string_view standard_names =
    "map vector count find sort search merge reverse rotate partition transform sample clamp";
/// nvcc includes these in every file.
constexpr const char* implied_headers =
    "#define _GNU_SOURCE\n#include <ctype.h>\n#include <math.h>\n#include <stdio.h>\n"
    "#include <stdlib.h>\n#include <string.h>\n#include <time.h>\n";

bool is_cuda_name(std::string name) {
  if (is_one_of(name, cuda_names)) return true;
  if (name.starts_with("make_")) name.erase(0, 5);
  if (name.starts_with('u')) name.erase(0, 1);
  return !name.empty() && name.back() >= '1' && name.back() <= '4' &&
         is_one_of(name.substr(0, name.size() - 1), "char short int long longlong float double");
}

std::string with_plain_lines(std::string_view text) {
  std::string plain = replace_all(std::string(without_bom(text)), "\r\n", "\n");
  return plain.empty() || plain.ends_with('\n') ? plain : plain + '\n';
}

std::string errors_of(const Program& program) {
  std::vector<std::string> errors = program.errors;
  errors.resize(std::min(errors.size(), most_errors_shown));
  return join(errors, "\n");
}

void require_no_errors(const Program& program, const std::string& heading) {
  if (!program.errors.empty()) throw std::runtime_error(heading + ":\n" + errors_of(program));
}

/// Pastes in the headers that the program's own text includes.
std::unique_ptr<Program> with_headers(const Program& program, std::set<std::string>& seen,
                                      Language language, ParseOptions& options) {
  std::vector<Edit> edits;
  std::vector<int> lines = program.lines;
  long added = 0;
  for (const Inclusion& inclusion : program.inclusions) {
    const bool is_new = seen.insert(fs::canonical(inclusion.file)).second;
    std::string text = is_new || !inclusion.is_guarded ? read_file(inclusion.file) : "";
    text = replace_all(with_plain_lines(text), "#pragma once", "");
    const long line = std::ranges::count(program.text.substr(0, inclusion.span.begin), '\n');
    const long count = std::ranges::count(text, '\n');
    lines.insert(lines.begin() + line + added, count, 0);
    added += count;
    edits.push_back({inclusion.span, text});
    options.include_folders.push_back(fs::absolute(inclusion.file).parent_path());
  }
  return parse(edited(program.text, {0, program.text.size()}, edits), lines, language, options);
}

class Porter {
 public:
  Porter(const Program& program, Language language) : program_(program), language_(language) {}

  std::vector<Edit> edits(const ParseOptions& options) {
    find_clashes(options);
    for (const Function& function : program_.functions) {
      if (language_ == Language::c && function.body != nullptr) port_parameters(function);
    }
    for (const Node& node : program_.nodes) {
      if (node.is_implicit) port_conversion(node);
      if (node.kind == Node::constant && language_ == Language::c) port_size(node);
    }
    for (std::size_t i = 0; i < program_.tokens.size(); ++i) port_token(i);
    return edits_;
  }

  /// C lets a program call what it has not declared.
  [[nodiscard]] bool lacks_headers() const {
    return language_ == Language::c &&
           std::ranges::any_of(program_.functions, [&](const Function& function) {
             return function.body == nullptr && !function.name.starts_with("__") &&
                    !program_.library_names.contains(function.name);
           });
  }

 private:
  void find_clashes(const ParseOptions& options) {
    const auto implied = parse(implied_headers, {}, Language::c, options);
    for (const std::string& name : program_.defined_names) {
      const bool is_c = language_ == Language::c;
      // In C++ the user's min may be one of several, and the others must keep their name.
      const bool is_overloaded = std::ranges::any_of(program_.functions, [&](const Function& f) {
        return f.name == name && f.is_from_library;
      });
      if (!name.empty() && (is_c || !is_overloaded) &&
          (is_cuda_name(name) || implied->library_names.contains(name) ||
           (is_c ? is_one_of(name, optional_keywords)
                 : is_one_of(name, standard_names) && !program_.library_names.contains(name)))) {
        clashes_.insert(name);
      }
    }
  }

  [[nodiscard]] bool clashes(const std::string& name) const {
    return clashes_.contains(name) || name == "gpu" ||
           (language_ == Language::c && is_one_of(name, cpp_keywords));
  }

  [[nodiscard]] std::string renamed(std::string name) const {
    if (!clashes(name)) return name;
    do name += '_';
    while (program_.mentions(name));
    return name;
  }

  void port_token(std::size_t index) {
    static const std::map<std::string, std::string> spellings = {
        {"restrict", "__restrict__"},
        {"_Bool", "bool"},
        {"_Static_assert", "static_assert"},
        {"_Noreturn", ""},
        {"_Alignas", "alignas"},
        {"_Alignof", "alignof"},
        {"_Thread_local", "thread_local"}};
    const Token& token = program_.tokens[index];
    const std::string before = index > 0 ? program_.tokens[index - 1].text : "";
    const bool is_c = language_ == Language::c;
    if (is_one_of(before, "< /") && index > 1 && is_in_include(token)) return;
    if (token.text == "register" ||
        (is_c && before == "[" && is_one_of(token.text, "restrict static const"))) {
      edits_.push_back({token.span, ""});
    } else if (is_c && spellings.contains(token.text)) {
      edits_.push_back({token.span, spellings.at(token.text)});
    } else if (clashes(token.text)) {
      edits_.push_back({token.span, renamed(token.text)});
    }
  }

  [[nodiscard]] bool is_in_include(const Token& token) const {
    const std::size_t start = program_.text.rfind('\n', token.span.begin) + 1;
    return contains(program_.text_of({start, token.span.begin}), "include");
  }

  /// Where text can be put around the node, if anywhere.
  [[nodiscard]] static std::optional<Span> place_of(const Node& node) {
    if (node.owns_span) return node.span;
    const bool is_argument =
        node.spelled.begin > node.span.begin && node.spelled.end < node.span.end;
    const Node& inner = bare(node);
    const bool is_one_piece = inner.kind == Node::name || inner.kind == Node::subscript ||
                              inner.kind == Node::call || inner.kind == Node::member;
    return is_argument && is_one_piece && &inner == &node.child(0) ? std::optional(node.spelled)
                                                                   : std::nullopt;
  }

  void add_cast(const Node& node, const std::string& type) {
    const auto span = place_of(node);
    if (!span || !cast_.insert({span->begin, span->end}).second) return;
    const Node::Kind kind = node.child(0).kind;
    const bool is_tight = !node.is_macro && kind < Node::binary;
    surround(edits_, *span, '(' + type + (is_tight ? ")" : ")("), is_tight ? "" : ")");
  }

  void port_conversion(const Node& node) {
    const Type& from = *node.child(0).type;
    const Type& to = *node.type;
    const Node* const parent = node.parent;
    if (parent == nullptr) return;
    // Given a float, C's sqrt works in double and its abs in int. nvcc has overloads that do not.
    if (parent->kind == Node::call && parent->function->is_from_library &&
        !parent->function->is_in_std && is_maths(*parent->function) && from.is_number() &&
        (from.kind == Type::floating || parent->function->name == "abs")) {
      add_cast(node, to.name);
    }
    if (language_ != Language::c) return;
    const bool is_compared = parent->kind == Node::binary || parent->kind == Node::conditional;
    if (to.kind == Type::pointer && from.kind == Type::pointer && !is_compared &&
        !is_null(node.child(0)) && (to.element->kind != Type::nothing || from.element->is_const)) {
      const bool is_void_now =
          parent->kind == Node::call && to.element->kind == Type::array && contains(to.name, "[*]");
      if (!is_void_now && (to.element->name != from.element->name ||
                           (from.element->is_const && !to.element->is_const))) {
        add_cast(node, pointer_name(node));
      }
    } else if (node.op == "enum" && !is_enumerator(bare(node))) {
      add_cast(node, renamed_words(to.name));
    } else if (parent->kind == Node::list && to.is_number() && bare(node).kind != Node::constant &&
               !(bare(node).kind == Node::prefix && bare(node).child(0).kind == Node::constant)) {
      add_cast(node, to.name);  // C++ does not narrow between braces.
    }
  }

  static bool is_enumerator(const Node& node) {
    return node.kind == Node::constant && node.op.empty();
  }

  static bool is_null(const Node& node) {
    return uncast(node).kind == Node::constant && uncast(node).value == 0;
  }

  /// A pointer to rows of a length known only at run time has no name that can be repeated.
  [[nodiscard]] std::string pointer_name(const Node& node) const {
    if (node.type->element->kind == Type::array && node.parent->kind == Node::declaration) {
      return "decltype(" + renamed(node.parent->variable->name) + ')';
    }
    return renamed_words(replace_all(replace_all(node.type->name, "restrict", ""), " *", "*"));
  }

  [[nodiscard]] std::string renamed_words(const std::string& type) const {
    std::vector<std::string> words = words_of(replace_all(type, "*", " * "));
    for (std::string& word : words) word = word == "_Bool" ? "bool" : renamed(word);
    return replace_all(join(words, " "), " *", "*");
  }

  /// In C a character in quotes, and a comparison, is an int.
  void port_size(const Node& node) {
    if (node.op != "sizeof" || node.children.empty() || !node.owns_span) return;
    const Node& operand = bare(node.last());
    if (operand.kind != Node::name && operand.type->name == "int" &&
        (operand.kind == Node::constant || operand.kind == Node::binary)) {
      edits_.push_back({node.span, "sizeof(int)"});
    }
  }

  /// C++ has no parameters such as `double a[n]` or `double a[n][m]`.
  void port_parameters(const Function& function) {
    const std::vector<Token>& tokens = program_.tokens;
    std::string locals;
    for (const std::size_t start : function.declarations) {
      std::size_t token = program_.token_at(start);
      while (token < tokens.size() && tokens[token].text != function.name) ++token;
      ++token;
      for (const Variable* parameter : function.parameters) {
        const std::size_t first = ++token;
        for (int depth = 0; token < tokens.size(); ++token) {
          if (depth == 0 && is_one_of(tokens[token].text, ", )")) break;
          depth += is_one_of(tokens[token].text, "( [") - is_one_of(tokens[token].text, ") ]");
        }
        if (token >= tokens.size() || token == first) break;
        const std::string local = port_parameter(function, *parameter, first, token);
        if (start == *function.declarations.rbegin()) locals += local;
      }
    }
    const std::size_t inside = function.body->span.begin + 1;
    if (!locals.empty()) edits_.push_back({{inside, inside}, locals});
  }

  /// Returns what must then open the function's body.
  std::string port_parameter(const Function& function, const Variable& parameter, std::size_t first,
                             std::size_t end) {
    const std::vector<Token>& tokens = program_.tokens;
    if (parameter.type->kind != Type::pointer) return "";
    std::vector<Span> lengths;  // With their brackets.
    bool varies = false;
    for (std::size_t i = first; i < end; ++i) {
      if (tokens[i].text == "[") lengths.push_back(tokens[i].span);
      if (lengths.empty()) continue;
      if (tokens[i].text == "]") lengths.back().end = tokens[i].span.end;
      varies = varies || std::ranges::any_of(function.parameters, [&](const Variable* other) {
                 return other->name == tokens[i].text && other != &parameter;
               });
    }
    const Type* element = parameter.type->element;
    bool rows_vary = false;
    std::size_t depth = 0;
    for (; element->kind == Type::array; element = element->element, ++depth) {
      rows_vary = rows_vary || element->length < 0;
    }
    if (varies && !rows_vary) edits_.push_back({lengths.front(), "[]"});
    if (!rows_vary || depth > lengths.size()) return "";
    const std::string name = renamed(parameter.name);
    const std::string rows =
        program_.text_of({lengths[lengths.size() - depth].begin, lengths.back().end});
    edits_.push_back(
        {{tokens[first].span.begin, tokens[end - 1].span.end}, "const void* " + name + "_rows"});
    const std::string type = renamed_words(element->name);
    return ' ' + type + " (*" + name + ')' + rows + " = (decltype(" + name + "))" + name + "_rows;";
  }

  const Program& program_;
  Language language_;
  std::set<std::string> clashes_;
  std::set<std::pair<std::size_t, std::size_t>> cast_;
  std::vector<Edit> edits_;
};

}  // namespace

Ported port(const std::string& text, Language language, const std::vector<std::string>& definitions,
            const ParseOptions& options) {
  std::string whole;
  std::vector<int> lines(definitions.size(), 0);
  for (std::string definition : definitions) {
    if (!contains(definition, "=")) definition += "=1";
    definition[definition.find('=')] = ' ';
    whole += "#define " + definition + '\n';
  }
  const std::string own = with_plain_lines(text);
  for (int line = 1, last = std::ranges::count(own, '\n'); line <= last; ++line) {
    lines.push_back(line);
  }

  std::unique_ptr<Program> program = parse(whole + own, lines, language, options);
  if (!program->errors.empty()) throw InvalidSource(errors_of(*program));
  std::set<std::string> seen;
  ParseOptions widened = options;
  for (int depth = 0; !program->inclusions.empty(); ++depth) {
    if (depth == deepest_inclusion) throw std::runtime_error("its headers include each other");
    program = with_headers(*program, seen, language, widened);
  }
  require_no_errors(*program, "it does not compile as one file with its headers");

  Ported ported = {program->text, nullptr};
  Porter porter(*program, language);
  std::string cpp = edited(program->text, {0, program->text.size()}, porter.edits(options));
  lines = program->lines;
  if (porter.lacks_headers()) {
    const std::string headers = replace_all(implied_headers, "#define _GNU_SOURCE\n", "");
    lines.insert(lines.begin(), std::ranges::count(headers, '\n'), 0);
    cpp = headers + cpp;
  }
  const bool is_unchanged = language == Language::cpp && cpp == program->text;
  ported.program = is_unchanged ? std::move(program) : parse(cpp, lines, Language::cpp, options);
  require_no_errors(*ported.program,
                    "nvcc reads a .cu file as C++, and these lines are valid only in C");
  return ported;
}

}  // namespace gpulab::offload
