def test_trace_falls_into_its_four_classes(tab):
    tab.go("Clusters")
    tab.field("Length").fill("30")
    tab.button("Find clusters").click()
    tab.wait_for("4 clusters · Rand index 1.00, ARI 1.00")
    for index in range(4):
        tab.card("cluster").nth(index).get_by_text("50 with label").wait_for()
        assert tab.plot("cluster", "view.model.renderers[1].data_source.data.x.length", index) > 500
