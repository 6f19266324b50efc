"""Converts exceptions to responses in Apify's error envelope."""

from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from legacy_crawler.browser.driver import BrowserError
from legacy_crawler.model.errors import InvalidTaskError, UserError
from legacy_crawler.store import StoreError


class ApiError(Exception):
    """`error_type` is one of Apify's error types."""

    def __init__(self, status: int, error_type: str, message: str, **data: Any) -> None:
        super().__init__(message)
        self.status, self.error_type, self.data = status, error_type, data

    def build_response(self) -> Response:
        error = {"type": self.error_type, "message": str(self)}
        details = {"data": self.data} if self.data else {}
        return JSONResponse({"error": error | details}, self.status)


def build_not_found_error(subject: str) -> ApiError:
    return ApiError(404, "record-not-found", f"{subject} was not found.")


def _convert_to_api_error(error: Exception) -> ApiError:
    match error:
        case ApiError():
            return error
        case InvalidTaskError():
            field_errors = [field_error._asdict() for field_error in error.field_errors]
            return ApiError(400, "invalid-input", str(error), problems=field_errors)
        case StoreError() | BrowserError():
            return ApiError(500, "internal-server-error", str(error))
        case UserError():
            return ApiError(400, "invalid-parameter", str(error))
        case HTTPException(status_code=404):
            return ApiError(404, "page-not-found", "There is no such route.")
        case HTTPException(status_code=405):
            return ApiError(405, "method-not-allowed", "This route does not allow that method.")
        case HTTPException():
            return ApiError(error.status_code, "invalid-request", error.detail)
    return ApiError(500, "internal-server-error", "The server failed. Its log has the cause.")


async def _handle_error(_: Request, error: Exception) -> Response:
    return _convert_to_api_error(error).build_response()


ERROR_HANDLERS = dict.fromkeys((ApiError, UserError, HTTPException, Exception), _handle_error)
