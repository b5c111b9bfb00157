#include "twin/definition/chain.hpp"

#include <muParser.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <vector>

namespace fieldcast::twin {
namespace {

struct Chain {
  enum class Operation {
    load,
    store,
    add,
    subtract,
    take_from,
    multiply,
    divide,
    divide_into,
    call
  };
  struct Link {
    Operation operation;
    double* operand;
    mu::generic_callable_type function{};
  };

  double operator()() const {
    double value = *links[0].operand;
    for (auto link = links.begin() + 1; link != links.end(); ++link) {
      // The commonest come first, as branches that the processor learns.
      const auto operation = link->operation;
      if (operation == Operation::multiply)
        value *= *link->operand;
      else if (operation == Operation::take_from)
        value = *link->operand - value;
      else if (operation == Operation::divide)
        value /= *link->operand;
      else if (operation == Operation::subtract)
        value -= *link->operand;
      else if (operation == Operation::add)
        value += *link->operand;
      else if (operation == Operation::load)
        value = *link->operand;
      else if (operation == Operation::store)
        *link->operand = value;
      else if (operation == Operation::divide_into)
        value = *link->operand / value;
      else
        value = link->function.call_fun<1>(value);
    }
    return value;
  }

  std::vector<Link> links;
  std::shared_ptr<std::deque<double>> cells = std::make_shared<std::deque<double>>();
};

/// Follows the parser's stack, on which null stands for the running value.
class Chainer {
 public:
  bool take(const mu::SToken& token) {
    switch (token.Cmd) {
      case mu::cmVAR:
        stack_.push_back(token.Val.ptr);
        return true;
      case mu::cmVAL:
        stack_.push_back(cell(token.Val.data2));
        return true;
      case mu::cmVARPOW2:
      case mu::cmVARPOW3:
      case mu::cmVARPOW4:
        load(token.Val.ptr);
        for (int power = mu::cmVARPOW2; power <= token.Cmd; ++power)
          chain_.links.push_back({Operation::multiply, token.Val.ptr});
        return true;
      case mu::cmVARMUL:
        load(token.Val.ptr);
        if (token.Val.data != 1)
          chain_.links.push_back({Operation::multiply, cell(token.Val.data)});
        if (token.Val.data2 != 0) chain_.links.push_back({Operation::add, cell(token.Val.data2)});
        return true;
      case mu::cmADD:
        return combine(Operation::add, Operation::add);
      case mu::cmSUB:
        return combine(Operation::subtract, Operation::take_from);
      case mu::cmMUL:
        return combine(Operation::multiply, Operation::multiply);
      case mu::cmDIV:
        return combine(Operation::divide, Operation::divide_into);
      case mu::cmFUNC:
        if (token.Fun.argc != 1) return false;
        load(pop());
        chain_.links.push_back({Operation::call, nullptr, token.Fun.cb});
        return true;
      default:
        return false;
    }
  }

  Chain finish() {
    load(pop());
    return std::move(chain_);
  }

 private:
  using Operation = Chain::Operation;

  double* cell(double value) { return &chain_.cells->emplace_back(value); }

  double* pop() {
    double* top = stack_.back();
    stack_.pop_back();
    return top;
  }

  /// Makes `operand` the running value, on top of the stack.
  void load(double* operand) {
    if (operand != nullptr) {
      if (const auto running = std::ranges::find(stack_, nullptr); running != stack_.end())
        chain_.links.push_back({Operation::store, *running = cell(0)});
      chain_.links.push_back({Operation::load, operand});
    }
    stack_.push_back(nullptr);
  }

  bool combine(Operation forward, Operation reversed) {
    double* right = pop();
    double* left = pop();
    load(right == nullptr ? right : left);
    chain_.links.push_back(right == nullptr ? Chain::Link{reversed, left}
                                            : Chain::Link{forward, right});
    return true;
  }

  Chain chain_;
  std::vector<double*> stack_;
};

}  // namespace

std::function<double()> as_chain(const mu::Parser& parser) {
  Chainer chainer;
  for (const auto* token = parser.GetByteCode().GetBase(); token->Cmd != mu::cmEND; ++token)
    if (!chainer.take(*token)) return {};
  return chainer.finish();
}

}  // namespace fieldcast::twin
