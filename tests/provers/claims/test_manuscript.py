import pytest

from certify.errors import InputError
from certify.kernel.normal import meaning
from certify.syntax.manuscript import to_plain
from certify.syntax.parser import parse_expression
from certify.syntax.scope import ClaimScope


def read(text):
    return meaning(ClaimScope().term(parse_expression(text)))


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (
            r"\frac{\log M}{\eta} + \frac{\eta nk}{2} \le \sqrt{2nk\log M}",
            "log(M)/eta + eta*n*k/2 <= sqrt(2*n*k*log(M))",
        ),
        (r"$e^{-x^2/2} \leq \frac12.$", "exp(-x^2/2) <= 1/2"),
        (r"\left(1+\frac1n\right)^{n} < e", "(1 + 1/n)^n < exp(1)"),
        (r"\log^2 n \log\log k \geq \ln\frac{1}{\delta}", "log(n)^2*log(log(k)) >= log(1/delta)"),
        (r"\log_2 n \ne \log n^2", "log(n)/log(2) != log(n^2)"),
        (r"\sqrt[3]{T} = 2\sqrt2 x^2y", "T^(1/3) == 2*sqrt(2)*x^2*y"),
        (r"\bigl||x| - |y|\bigr| \le 2|x - y|", "abs(abs(x) - abs(y)) <= 2*abs(x - y)"),
        (r"\min\{1, z\} \le \max(a,b)\lceil x \rceil\lfloor y\rfloor", "min(1, z) <= max(a, b)*ceil(x)*floor(y)"),
        (r"\hat\mu_i + \Delta_{\min} \le \mu^* + x_{t+1} + q'", "mu_hat_i + Delta_min <= mu_star + x_t_plus_1 + q'"),
        (r"n(k-1) \cdot 2\pi \times -a \le \varepsilon", "n*(k - 1)*2*pi*(-a) <= epsilon"),
        (r"p, q \in (0, 1]", "0 < p <= 1 and 0 < q <= 1"),
        (r"x \in [1, \infty)", "1 <= x"),
        ("\\begin{align*} a &\\le b \\\\ % so\n &< c \\label{eq:1} \\end{align*}", "a <= b < c"),
        ("\ufeffδ\u00a0≤ −η\\,x\r\n", "delta <= -eta*x"),
        (r"\exp\left(-\frac{n\Delta^2}{4}\right) > \mathrm{e}^{-1} a/b \cdot c", "exp(-n*Delta^2/4) > exp(-1)*a*c/b"),
    ],
)
def test_reads_what_a_reader_would(latex, plain):
    assert read(to_plain(latex)) == read(plain)


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        (r"1/2x \le 1", "may mean"),
        (r"\log nk \le 1", "argument of `log`"),
        (r"\log k/n \le 1", "argument of `log`"),
        (r"\log n \sqrt{T} \le 1", "argument of `log`"),
        (r"\tanh^{-1}(x) \le 1", "inverse"),
        (r"2\frac{1}{2} \le 1", "mixed number"),
        (r"x^23 \le 1", "number follows"),
        (r"x^(a+b) \le 1", "use braces"),
        (r"x^a^b \le 1", "double superscript"),
        (r"T_i(n) \le n", "function's value"),
        (r"R \le O(\sqrt{n})", "hides a constant"),
        (r"a \lesssim b", "hides a constant"),
        (r"a \wedge b \le a", "min and max"),
        (r"x \le 1, \quad x > 0", "as assumptions"),
        (r"x \le 1 \quad y > 0", "separates two formulas"),
        (r"x \le 10,000", "as assumptions"),
        (r"log(x) \le x", "product of letters"),
        (r"\eps \le 1", "unknown command"),
        (r"\frac{1}{2 \le 1", "expected `}`"),
        (r"x \le", "found the end"),
        ("(" * 500 + "x", "nested deeper"),
        ("x \\le \x1b", "invisible character"),
    ],
)
def test_refuses_what_is_ambiguous_or_broken(latex, cause):
    with pytest.raises(InputError, match=cause):
        to_plain(latex)


def test_a_letter_is_a_function_once_it_is_defined():
    assert to_plain(r"f(x) \le \operatorname{kl}(p, q)", ["f"]) == "f(x) <= kl(p, q)"
