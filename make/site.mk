.PHONY: site test-site

KATEX ?= /usr/share/javascript/katex
SITE_TOOLS := myst-nb==1.4.0 myst-parser==5.2.1
BROWSER_TOOLS := playwright==1.66.1

site: setup-sage ## Build the manual, notebooks, lessons and a proof report in build/site; takes PROVE_SETS
	$(call need,git libjs-katex)
	$(PIP) install --constraint requirements.txt $(SITE_TOOLS)
	$(BIN)/python docs/site/build.py build/site $(call quote,$(KATEX)) $(PROVE_SETS)

test-site: site ## Open each page of it in Chromium, and leave screenshots in build/screenshots
	$(call need,chromium)
	$(PIP) install --constraint requirements.txt $(BROWSER_TOOLS)
	$(BIN)/pytest -m sweep tests/site
