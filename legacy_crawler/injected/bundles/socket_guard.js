// Generated from ../js by `npm run build`. Do not edit.
"use strict";var bundle=(()=>{var __defProp=Object.defineProperty;var __getOwnPropDesc=Object.getOwnPropertyDescriptor;var __getOwnPropNames=Object.getOwnPropertyNames;var __hasOwnProp=Object.prototype.hasOwnProperty;var __export=(target,all)=>{for(var name in all)__defProp(target,name,{get:all[name],enumerable:true})};
var __copyProps=(to,from,except,desc)=>{if(from&&typeof from==="object"||typeof from==="function"){for(let key of __getOwnPropNames(
from))if(!__hasOwnProp.call(to,key)&&key!==except)__defProp(to,key,{get:()=>from[key],enumerable:!(desc=
__getOwnPropDesc(from,key))||desc.enumerable})}return to};var __toCommonJS=mod=>__copyProps(__defProp({},"__esModule",{value:true}),mod);var socket_guard_exports={};__export(socket_guard_exports,{install:()=>install});var{parse:parseJson,stringify:stringifyJson}=JSON;var{defineProperty,getOwnPropertyDescriptor,assign}=Object;
var{apply,construct}=Reflect;var Native={Date,FormData,Map,Promise,Proxy,RegExp,Set,URL,WeakMap,WeakSet};
var globalEval=eval;var getEpochTime=Date.now;var originals=new Native.WeakMap;var getOriginal=originals.get.bind(originals);var setOriginal=originals.
set.bind(originals);function wrapFunction(owner,name,handler){const original=owner[name];if(typeof original!==
"function")return false;const proxy=new Native.Proxy(original,handler);setOriginal(proxy,getOriginal(
original)??original);owner[name]=proxy;return true}function wrapMethod(owner,name,replacement){wrapFunction(
owner,name,{apply:replacement})}function wrapConstructor(owner,name,replacement){if(wrapFunction(owner,
name,{construct:replacement})){owner[name].prototype.constructor=owner[name]}}function preserveFunctionSources(){wrapMethod(Function.prototype,"toString",(toString,receiver)=>apply(
toString,getOriginal(receiver)??receiver,[]))}var BLOCKED_URL="wss://socket.invalid:1/";function install({checkUrlPrefix}){const{XMLHttpRequest}=globalThis;
function checkSocketUrl(reference){try{const url=new Native.URL(reference,globalThis.document?.baseURI??
location.href);if(!/^(ws|http)s?:$/.test(url.protocol)||url.hash)return reference;const request=new XMLHttpRequest;
request.open("GET",checkUrlPrefix+url.href.replace(/^http/,"ws"),false);request.send();return request.
responseText||BLOCKED_URL}catch{return reference}}preserveFunctionSources();for(const name of["WebSo\
cket","WebSocketStream"]){wrapConstructor(globalThis,name,(original,[url,...rest],newTarget)=>construct(
original,[checkSocketUrl(url),...rest],newTarget))}}return __toCommonJS(socket_guard_exports);})();
