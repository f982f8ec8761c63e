"""What every view shares: the token, the connection, addresses, the keyboard and the theme."""

from playwright.sync_api import expect

APP = {"app.py": "print(1)\n"}


def connection(page):
    return page.get_by_role("status", name="Connection")


def view(page, name):
    return page.get_by_role("navigation", name="Views").get_by_role("link", name=name)


def test_the_token_leaves_the_address_and_outlives_a_reload(project, server, dashboard):
    project.commit(APP)
    tab = dashboard(server)
    addresses = []
    tab.page.on("request", lambda request: addresses.append(request.url))
    page = tab.open("/?kept=1")
    assert page.url == f"{server.url}/?kept=1"
    page.reload()
    expect(connection(page)).to_have_text("Live")
    assert not [it for it in addresses if server.token in it.partition("#")[0]]
    page.go_back()
    assert page.url == "about:blank"


def test_a_missing_or_wrong_token_is_explained_and_can_be_pasted(project, server, dashboard):
    project.commit(APP)
    tab = dashboard(server)
    tab.allow_errors("401")
    page = tab.open(token=False)
    expect(page.get_by_role("heading", level=1)).to_have_text("This page needs the server's token")
    tab.axe()
    field = page.get_by_label("Token or link")
    field.fill("wrong →")
    field.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("The server refused this token")
    expect(page.get_by_role("alert")).to_have_text("That is not the server's token.")
    field.fill(f" {server.url}/#token={server.token} ")
    field.press("Enter")
    expect(connection(page)).to_have_text("Live")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_lost_server_is_explained_and_found_again(project, serve, dashboard):
    project.commit(APP)
    env = {"KNOCKON_TOKEN": "same"}
    server = serve("--port", "0", env=env)
    tab = dashboard(server)
    tab.allow_errors("ERR_CONNECTION|ERR_EMPTY_RESPONSE|503")
    page = tab.open()
    expect(connection(page)).to_have_text("Live")
    server.stop()
    expect(page.get_by_role("alert")).to_contain_text(f"knockon serve --port {server.port}")

    project.write({"meanwhile.py": "print(2)\n"})
    again = serve("--port", str(server.port), env=env)
    expect(page.get_by_role("main")).to_contain_text("meanwhile.py")
    expect(page.get_by_role("alert")).to_have_count(0)

    again.stop()
    other = serve("--port", str(server.port))
    tab.allow_errors("401")
    expect(connection(page)).to_have_text("Locked")
    page.goto(f"{other.url}/#token={other.token}")
    expect(connection(page)).to_have_text("Live")
    assert page.url == other.url + "/"
    page.close()


def test_a_save_during_an_answer_is_not_missed(project, server, dashboard):
    project.commit(APP)
    tab = dashboard(server)
    held = []
    tab.page.route("**/api/ops/*", lambda route: held.append((route, route.fetch())))
    tab.page.goto(f"{server.url}/#token={server.token}")
    expect(connection(tab.page)).to_have_text("Live")
    while not held:
        tab.page.wait_for_timeout(20)
    events = server.events()
    events.next()
    project.write({"late.py": "print(2)\n"})
    events.next()

    tab.page.route("**/api/ops/*", lambda route: route.continue_())
    for route, outdated in held:
        route.fulfill(response=outdated)
    expect(tab.page.get_by_role("main")).to_contain_text("late.py")


def test_keyboard_back_button_and_theme(project, server, dashboard):
    project.commit(APP)
    tab = dashboard(server, viewport={"width": 400, "height": 800})
    tab.allow_errors("404.*/nowhere")
    page = tab.open("/nowhere")
    expect(page.get_by_role("heading", level=1)).to_have_text("There is no such page")
    assert page.evaluate("document.documentElement.scrollWidth") == 400
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_in_viewport()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(view(page, "Change")).to_have_attribute("aria-current", "page")
    expect(page.get_by_role("main")).to_be_focused()
    page.go_back()
    expect(page).to_have_title(f"There is no such page · {project.root.name} · main · knockon")

    tab.theme("dark")
    tab.axe()
    page.get_by_role("button", name="Use the light theme").click()
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "light")


def test_a_link_starts_at_the_top_and_back_returns_to_the_place(project, server, dashboard):
    files = {f"m{n:02}.py": "x = 1\n" * 60 for n in range(30)}
    project.commit(files)
    project.write({"lcov.info": "".join(f"SF:{it}\nDA:1,1\nend_of_record\n" for it in files)})
    page = dashboard(server, viewport={"width": 800, "height": 400}).open("/coverage")
    last = page.get_by_role("table").get_by_role("link", name="m29.py")
    last.press("Enter")
    expect(page.get_by_role("group", name="Lines of m29.py")).to_be_visible()
    expect(page.get_by_role("main")).to_be_focused()
    expect(page.get_by_role("heading", level=1)).to_be_in_viewport()
    page.go_back()
    expect(last).to_be_in_viewport()

    view(page, "Failures").dispatch_event("click")
    expect(page.get_by_text("No failures are recorded")).to_be_visible()
    page.go_back()
    expect(last).to_be_in_viewport()


def test_a_view_that_cannot_be_fetched_leaves_the_others_usable(project, server, dashboard):
    project.commit(APP)
    tab = dashboard(server)
    tab.allow_errors("GraphView")
    page = tab.open()
    page.route("**/assets/GraphView-*.js", lambda route: route.abort())
    view(page, "Graph").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("This view could not be shown")
    page.go_back()
    expect(page.get_by_role("alert")).to_have_count(0)
