"""In each language, a call reaches its own target, and not a decoy of the same name."""

import json


def test_python(links):
    assert links(
        {
            "src/shop/__init__.py": "from .cart import Cart as Basket",
            "src/shop/json.py": "def dumps(): ...",
            "src/shop/decoy.py": "def tax(): ...\nclass Other:\n    def total(self): ...",
            "src/shop/cart.py": """
                import json
                def tax(): ...
                class Base:
                    def total(self): tax()
                class Cart(Base):
                    def pay(self):
                        self.total()
                        json.dumps()
                def new() -> "Cart | None": ...
                """,
            "app.py": """
                import shop.cart
                from shop import Basket, cart as module
                class Page:
                    def __init__(self): self.cart = Basket()
                    def show(self, tax):
                        self.cart.pay()
                        tax()
                def main():
                    module.new().total()
                    shop.cart.tax()
                """,
        }
    ) == [
        "Base.total -> src/shop/cart.py:tax",
        "Cart.pay -> src/shop/cart.py:Base.total",
        "Page.__init__ -> src/shop/cart.py:Cart",
        "Page.show -> src/shop/cart.py:Cart.pay",
        "main -> src/shop/cart.py:Base.total",
        "main -> src/shop/cart.py:new",
        "main -> src/shop/cart.py:tax",
    ]


def test_typescript_and_tsx(links):
    assert links(
        {
            "src/decoy.ts": "export function tax() {}\nexport class Other { pay() {} }",
            "src/lib/cart.ts": """
                export const tax = (): number => 1
                export default class Cart { pay() { tax() } }
                """,
            "src/lib/index.ts": "export * from './cart.js'",
            "src/Row.tsx": "export function Row() { return <p/> }",
            "src/page.tsx": """
                import Basket from '@/lib/cart'
                import { tax as vat } from './lib'
                import { Row } from './Row'
                class Page {
                  constructor(private cart: Basket) {}
                  show() { [1].map(() => this.cart?.pay()); vat(); return <Row/> }
                }
                """,
        }
    ) == [
        "Cart.pay -> src/lib/cart.ts:tax",
        "Page.show -> src/Row.tsx:Row",
        "Page.show -> src/lib/cart.ts:Cart.pay",
        "Page.show -> src/lib/cart.ts:tax",
    ]


def test_javascript(links):
    assert links(
        {
            "decoy.js": "function tax() {}",
            "cart.js": "exports.tax = function () {}\nexports.fee = () => 1",
            "run.js": "function run() {}\nmodule.exports = run",
            "app.js": """
                const cart = require('./cart'), { fee } = require('./cart')
                const go = require('./run')
                function main() { cart.tax(); fee(); go() }
                """,
        }
    ) == ["main -> cart.js:fee", "main -> cart.js:tax", "main -> run.js:run"]


def test_vue(links):
    assert links(
        {
            "money.ts": "export function euros() {}",
            "Cart.vue": """
                <template><b @click="save">{{ euros(1) }}</b></template>
                <script setup lang="ts">
                import { euros } from './money'
                function save() { euros() }
                </script>
                """,
        }
    ) == ["Cart.vue -> Cart.vue:save", "Cart.vue -> money.ts:euros", "save -> money.ts:euros"]


def test_go(links):
    assert links(
        {
            "go.mod": "module example.com/shop/v2",
            "errors/e.go": "package errors\nfunc New() {}\ntype T struct{}\nfunc (T) Pay() {}",
            "cart/cart.go": "package cart\ntype Cart struct{}\nfunc New() (*Cart, error) {}",
            "cart/pay.go": "package cart\nfunc (c *Cart) Pay() { New() }",
            "main.go": """
                package main
                import ("errors"; "example.com/shop/v2/cart")
                func main() { c, _ := cart.New(); c.Pay(); errors.New() }
                """,
        }
    ) == [
        "Cart.Pay -> cart/cart.go:New",
        "main -> cart/cart.go:New",
        "main -> cart/pay.go:Cart.Pay",
    ]


def test_java(links):
    assert links(
        {
            "src/old/Cart.java": "package old; class Cart { void pay() {} }",
            "src/shop/Cart.java": "class Cart { void pay() { tax(); } int tax() {} }",
            "src/app/Page.java": """
                package app;
                import shop.Cart;
                class Page { Cart cart = new Cart(); void show() { cart.pay(); } }
                """,
        }
    ) == [
        "Cart.pay -> src/shop/Cart.java:Cart.tax",
        "Page -> src/shop/Cart.java:Cart",
        "Page.show -> src/shop/Cart.java:Cart.pay",
    ]


def test_kotlin(links):
    assert links(
        {
            "shop/Model.kt": """
                package shop
                class Cart {
                    fun pay() { tax() }
                }
                class Other {
                    fun pay() {}
                }
                fun tax() {}
                fun Cart.empty() {}
                """,
            "app/Page.kt": """
                import shop.Cart
                class Page(val cart: Cart) {
                    fun show() { cart.pay(); Cart().empty() }
                }
                """,
        }
    ) == [
        "Cart.pay -> shop/Model.kt:tax",
        "Page.show -> shop/Model.kt:Cart",
        "Page.show -> shop/Model.kt:Cart.empty",
        "Page.show -> shop/Model.kt:Cart.pay",
    ]


def test_php(links):
    assert links(
        {
            "src/Old/Cart.php": "<?php class Cart { function pay() {} }",
            "src/Shop/Cart.php": """
                <?php function tax() {}
                class Cart { function pay() { self::log(); tax(); } static function log() {} }
                """,
            "src/Page.php": r"""
                <?php use App\Shop\Cart;
                class Page {
                  function __construct(private Cart $cart) {}
                  function show() { $this->cart->pay(); }
                }
                """,
        }
    ) == [
        "Cart.pay -> src/Shop/Cart.php:Cart.log",
        "Cart.pay -> src/Shop/Cart.php:tax",
        "Page.show -> src/Shop/Cart.php:Cart.pay",
    ]


def test_swift(links):
    assert links(
        {
            "Cart.swift": "class Cart {\n public func tax() {}\n}\nstruct B {\n func pay() {}\n}",
            "Pay.swift": "extension Cart {\n func pay() { tax() }\n}",
            "Page.swift": "func show(of cart: Cart) {\n cart.pay()\n let c = Cart()\n c.tax()\n}",
        }
    ) == [
        "Cart.pay -> Cart.swift:Cart.tax",
        "show -> Cart.swift:Cart",
        "show -> Cart.swift:Cart.tax",
        "show -> Pay.swift:Cart.pay",
    ]


def test_r(links):
    assert links(
        {
            "R/tax.R": "add.tax <- function(x) x\ntax = function() 1",
            "R/cart.R": """
                Cart <- R6Class("Cart", public = list(
                  pay = function() self$total(),
                  total = function(tax) add.tax(tax())))
                """,
        }
    ) == ["Cart.pay -> R/cart.R:Cart.total", "Cart.total -> R/tax.R:add.tax"]


def test_rust(links):
    assert links(
        {
            "src/old.rs": "pub fn tax() {}\nstruct Other;\nimpl Other { fn pay(&self) {} }",
            "src/cart.rs": """
                pub struct Cart;
                impl Cart { pub fn new() -> Self { Cart } pub fn pay(&self) { tax(); } }
                pub fn tax() {}
                """,
            "src/main.rs": """
                mod cart;
                use crate::cart::{Cart};
                fn main() { let c = Cart::new(); c.pay(); println!("{}", cart::tax()); Vec::new(); }
                """,
        }
    ) == [
        "Cart.pay -> src/cart.rs:tax",
        "main -> src/cart.rs:Cart.new",
        "main -> src/cart.rs:Cart.pay",
        "main -> src/cart.rs:tax",
    ]


def test_c(links):
    assert links(
        {
            "cart.h": "char *label(void);\n#define TWICE(x) (2 * (x))",
            "cart.c": "static int tax(void) { return 1; }\nchar *label(void) { tax(); }",
            "main.c": "int tax() {}\nint main() { label(); TWICE(tax()); }",
        }
    ) == [
        "label -> cart.c:tax",
        "main -> cart.c:label",
        "main -> cart.h:TWICE",
        "main -> main.c:tax",
    ]


def test_cpp(links):
    assert links(
        {
            "cart.hpp": "class Cart { void pay(); int tax() { return 1; } };",
            "cart.cpp": "void Cart::pay() { tax(); }\nstruct Other { void pay() {} };",
            "util.cpp": "namespace shop { void audit() {} }",
            "main.cpp": "void show(Cart *cart) { cart->pay(); shop::audit(); }",
        },
        least=1,
    ) == [
        "Cart.pay -> cart.hpp:Cart.tax",
        "show -> cart.cpp:Cart.pay",
        "show -> util.cpp:audit",
    ]


def test_csharp(links):
    assert links(
        {
            "Cart.cs": """
                namespace Shop { class Cart { public void Pay() { Tax<int>(); } void Tax<T>() {} }
                class Other { public void Pay() {} } }
                """,
            "Page.cs": """
                class Page { Cart cart; void Show() { cart?.Pay(); }
                void Fill() { var c = new Cart(); c.Pay(); } }
                """,
        }
    ) == [
        "Cart.Pay -> Cart.cs:Cart.Tax",
        "Page.Fill -> Cart.cs:Cart",
        "Page.Fill -> Cart.cs:Cart.Pay",
        "Page.Show -> Cart.cs:Cart.Pay",
    ]


def test_a_guess_by_name_is_marked_as_one(links):
    files = {
        "a.py": "class A:\n  def refund(self): ...\n  def get(self): ...\n  def pay(self): ...",
        "b.py": "class B:\n  def pay(self): ...",
        "c.py": "def f(x):\n  x.refund()\n  x.get()\n  x.pay()",
    }

    assert links(files) == []
    assert links(files, least=1) == ["f -> a.py:A.refund"]
    assert len(links(files, least=0)) == 4


def test_cycles_and_broken_code_end_well(links):
    assert (
        links(
            {
                "a.py": "from b import *\nfrom b import x\nclass A(B): 1\ny = y.y()\nA().m()\nx()",
                "b.py": "from a import *\nfrom a import x\nclass B(A): ...\ndef f(:\n",
                "c.py": "def f(): ...\n" + "(" * 3_000 + "\n" + "f()" + ".g()\\\n" * 3_000,
            }
        )[0]
        == "a.py -> a.py:A"
    )


def test_php_imports_in_a_group(links):
    assert links(
        {
            "src/Models/User.php": "<?php namespace App\\Models; class User { function save() {} }",
            "src/Old/User.php": "<?php namespace App\\Old; class User { function save() {} }",
            "src/Http/Page.php": """
                <?php use App\\Models\\{Role, User as Member};
                function show(Member $one) { $one->save(); }
                """,
        }
    ) == ["show -> src/Models/User.php:User.save"]


def test_a_rust_crate_is_imported_by_its_name_and_in_nested_lists(links):
    assert links(
        {
            "core/Cargo.toml": '[package]\nname = "my-shop"',
            "core/src/lib.rs": "pub mod cart;\npub use cart::Cart;",
            "core/src/cart.rs": """
                pub struct Cart;
                impl Cart { pub async fn new() -> Result<Self> {} pub fn pay(&self) {} }
                pub fn tax() {}
                pub fn ship() {}
                """,
            "cli/src/decoy.rs": "pub fn tax() {}\npub fn ship() {}",
            "cli/src/main.rs": """
                use my_shop::{cart::{self, tax}, Cart};
                fn main() { let one = Cart::new().await?; one.pay(); tax(); cart::ship(); }
                """,
        }
    ) == [f"main -> core/src/cart.rs:{name}" for name in ("Cart.new", "Cart.pay", "ship", "tax")]


def test_an_extension_of_a_librarys_type_has_callers(links):
    assert links(
        {
            "a/Text.kt": 'fun String.slug() = ""\nfun title() { "a b".slug() }',
            "b/Text.cs": """
                static class Text { public static string Slug(this string s) => s; }
                class Page { void Title() { "a b".Slug(); } }
                """,
            "c/Text.swift": 'extension String { func slug() {} }\nfunc title() { "a b".slug() }',
        },
        least=1,
    ) == [
        "Page.Title -> b/Text.cs:Text.Slug",
        "title -> a/Text.kt:String.slug",
        "title -> c/Text.swift:String.slug",
    ]


def test_a_partial_class_is_one_class(links):
    assert links(
        {
            "ui/Form.cs": "partial class Form { public void Show() { Draw(); } }",
            "ui/Form.Designer.cs": "partial class Form { void Draw() {} }",
            "App.cs": "class App { Form form; void Run() { form.Show(); } }",
        }
    ) == ["App.Run -> ui/Form.cs:Form.Show", "Form.Show -> ui/Form.Designer.cs:Form.Draw"]


def test_a_cpp_class_with_an_export_macro_and_a_method_under_its_full_name(links):
    assert links(
        {
            "cart.h": "namespace shop { class SHOP_API Cart { int tax() { return 1; } }; }",
            "cart.cpp": '#include "cart.h"\nint shop::Cart::pay() { return tax(); }',
        }
    ) == ["Cart.pay -> cart.h:Cart.tax"]


def test_a_header_concerns_the_files_that_include_it(write, plantrack):
    write(
        {
            "include/buf.h": "int buf_size(void);",
            "src/buf.c": '#include "buf.h"\n#include <time.h>',
            "src/time.h": "int now(void);",
            "tool/main.c": "#include <buf.h>",
        }
    )

    def users(file):
        found = json.loads(plantrack("map", "impact", file, "--json").stdout)["dependents"]
        return sorted(one["file"] for one in found)

    assert users("include/buf.h") == ["src/buf.c", "tool/main.c"]
    assert users("src/buf.c") == users("src/time.h") == []


def test_a_default_export_that_is_assigned_or_wrapped(links):
    assert links(
        {
            "tax.js": "module.exports = function tax() {}",
            "Card.jsx": "export default memo(function Card() {})",
            "Row.jsx": "function Row() {}\nexport default memo(Row)",
            "app.jsx": """
                import Card from './Card'
                import Row from './Row'
                const tax = require('./tax')
                function App() { tax(); return <Card><Row/></Card> }
                """,
        }
    ) == ["App -> Card.jsx:Card", "App -> Row.jsx:Row", "App -> tax.js:tax"]
