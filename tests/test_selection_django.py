"""Django reaches views, templates and migrations by name, and caches them."""

import pytest
from tracing import assert_safe, record

from support import selected

SETTINGS = """\
SECRET_KEY = "test"
ROOT_URLCONF = "shop.urls"
INSTALLED_APPS = ["shop"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]
"""
VIEWS = """\
from django.http import HttpResponse
from django.shortcuts import render


def price(request):
    return HttpResponse("3")


def page(request):
    return render(request, "page.html")
"""
URLS = """\
from django.urls import path

from shop import views

urlpatterns = [path("price", views.price), path("page", views.page)]
"""
MIGRATION = """\
from django.db import migrations


class Migration(migrations.Migration):
    dependencies = {}
    operations = [migrations.RunSQL("{}")]
"""
TESTS = """\
from django.db import connection


def test_page(client): assert client.get("/page").content == b"Hello"
def test_page_again(client): assert client.get("/page").content == b"Hello"
def test_price(client): assert client.get("/price").content == b"3"
def test_table(db): connection.cursor().execute("SELECT id FROM item")
"""


@pytest.fixture
def site(project):
    project.commit(
        {
            "pytest.ini": "[pytest]\npythonpath = .\nDJANGO_SETTINGS_MODULE = shop.settings\n",
            "shop/__init__.py": "",
            "shop/settings.py": SETTINGS,
            "shop/urls.py": URLS,
            "shop/views.py": VIEWS,
            "shop/templates/page.html": "Hello",
            "shop/migrations/__init__.py": "",
            "shop/migrations/0001_item.py": MIGRATION.format([], "CREATE TABLE item (id int)"),
            "tests/test_site.py": TESTS,
        }
    )
    record(project)
    return project


def test_a_view_selects_the_tests_that_request_its_url(site):
    site.replace("shop/views.py", '"3"', '"4"')
    assert selected(assert_safe(site)) == {"tests/test_site.py::test_price"}


def test_a_template_selects_the_tests_that_get_it_from_the_cache_too(site):
    site.write({"shop/templates/page.html": "Bye"})
    assert_safe(site, spares="tests/test_site.py::test_price")


def test_a_new_migration_selects_the_database_tests(site):
    migration = MIGRATION.format([("shop", "0001_item")], "DROP TABLE item")
    site.write({"shop/migrations/0002_drop.py": migration})
    assert_safe(site)
