"""Django REST framework with SimpleJWT: `django_api.py PORT`, with one account from the environment."""

import os
import secrets
import sys
from datetime import datetime, timedelta, timezone

import django
import jwt
from django.conf import settings
from django.core.management import call_command

settings.configure(
    SECRET_KEY=secrets.token_hex(),
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    USE_TZ=True,
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "accounts.sqlite"}},
    INSTALLED_APPS=[
        "django.contrib.auth",
        "django.contrib.contenttypes",
        "corsheaders",
        "rest_framework_simplejwt.token_blacklist",
    ],
    MIDDLEWARE=["corsheaders.middleware.CorsMiddleware"],
    CORS_ALLOWED_ORIGINS=[os.environ["SITE"]],
    REST_FRAMEWORK={
        "DEFAULT_AUTHENTICATION_CLASSES": ["rest_framework_simplejwt.authentication.JWTAuthentication"],
        "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
        "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    },
    SIMPLE_JWT={"ROTATE_REFRESH_TOKENS": True, "BLACKLIST_AFTER_ROTATION": True},
)
django.setup()

from django.contrib.auth.models import User
from django.http import HttpResponse
from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.response import Response
from rest_framework_simplejwt import tokens, views

clock_offset = timedelta()


class Clock(datetime):
    @classmethod
    def now(cls, tz=None):
        return datetime.now(tz) + clock_offset


jwt.api_jwt.datetime = Clock
tokens.aware_utcnow = lambda: Clock.now(timezone.utc)


def advance_clock(request, minutes):
    """For the tests: advances SimpleJWT's clock, so that its own validation detects an expired token."""
    global clock_offset
    clock_offset += timedelta(minutes=minutes)
    return HttpResponse()


urlpatterns = [
    path("api/token/", views.TokenObtainPairView.as_view()),
    path("api/token/refresh/", views.TokenRefreshView.as_view()),
    path("api/token/blacklist/", views.TokenBlacklistView.as_view()),
    path("api/orders/", api_view()(lambda request: Response([]))),
    path("advance-clock/<int:minutes>", advance_clock),
]

call_command("migrate", verbosity=0)
User.objects.create_user(os.environ["ACCOUNT"], password=os.environ["PASSWORD"])
call_command("runserver", f"127.0.0.1:{sys.argv[1]}", use_reloader=False)
