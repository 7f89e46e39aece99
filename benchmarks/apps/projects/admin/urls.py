from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.urls import path

UserAdmin.list_per_page = 20

urlpatterns = [path("admin/", admin.site.urls)]
