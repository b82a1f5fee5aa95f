from webapp.app import calm_the_collector, create_app

app = create_app()
calm_the_collector()
