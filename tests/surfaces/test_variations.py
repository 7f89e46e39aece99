from evoskill.surfaces.browser.variations import slow_down


def test_a_slow_network_delays_what_a_page_runs_and_asks_for(page, serve):
    paths = ["/app.js", "/data", "/data?like=a.css"]
    site = serve({"/": "<h1>Home</h1>"} | dict.fromkeys(paths, "1"))
    slow_down(page)
    page.goto(site.url)
    timed = """async path => {
      const began = performance.now(); await fetch(path); return performance.now() - began }"""
    assert all(page.evaluate(timed, path) > 250 for path in paths)
