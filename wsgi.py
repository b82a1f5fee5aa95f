from webapp.app import create_app, settle_in

app = create_app()
settle_in()
