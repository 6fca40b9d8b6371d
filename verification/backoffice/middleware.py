from games.web.middleware import Middleware


class StaffSecondFactorMiddleware(Middleware):
    pass
